package io.deltaberg.auth;

import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** A caller, with the grants that apply to it. Whatever no grant allows is denied. */
public final class Principal {
  /** Every caller of a server that has no {@code auth} settings. */
  public static final Principal UNRESTRICTED =
      new Principal("anonymous", true, List.of(new Held(Privilege.ADMIN, Securable.EVERYTHING)));

  /** A caller that has not said who it is. */
  public static final Principal NOBODY = new Principal("anonymous", false, List.of());

  /** One privilege on one thing, and on all that is inside it. */
  public record Held(Privilege privilege, Securable on) {}

  private final String name;
  private final boolean listed;
  private final List<Held> held;

  private Principal(String name, boolean listed, List<Held> held) {
    this.listed = listed;
    this.name = name;
    this.held = held;
  }

  /** A caller who holds what is granted to its name or to any of its groups. */
  static Principal of(String name, Set<String> groups, List<AuthSettings.Grant> grants) {
    List<AuthSettings.Grant> own =
        grants.stream()
            .filter(grant -> grant.to().equals(name) || groups.contains(grant.to()))
            .toList();
    // Only the name of a provider's user holds a colon.
    boolean isClient = !name.contains(":");
    return new Principal(
        name,
        isClient || !own.isEmpty(),
        own.stream()
            .flatMap(
                grant ->
                    Arrays.stream(Privilege.values())
                        .flatMap(level -> grant.on(level).stream().map(on -> new Held(level, on))))
            .toList());
  }

  /** The name that grants and audit lines use. */
  public String name() {
    return name;
  }

  /**
   * Whether the settings name this caller, as a client or in a grant. Anyone may hold an OIDC
   * token.
   */
  public boolean isListed() {
    return listed;
  }

  public List<Held> grants() {
    return held;
  }

  public boolean may(Privilege privilege, Securable target) {
    for (Held grant : held) {
      if (grant.privilege().includes(privilege) && grant.on().contains(target)) {
        return true;
      }
    }
    return false;
  }

  /** A warehouse or namespace is visible to whoever holds a grant on it or on something in it. */
  public boolean sees(Securable container) {
    for (Held grant : held) {
      if (grant.on().contains(container) || container.contains(grant.on())) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return name;
  }
}
