package io.deltaberg.config;

import io.deltaberg.config.error.InvalidSettingException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Fills records from YAML nodes. Keys are the components' names in kebab case, and an absent key is
 * null. Jackson is not used because it builds a record before it reports the record's unknown keys,
 * so a misspelt key would show as a missing one, on the wrong line.
 */
final class Binder {
  /** A record whose keys are written beside those of the record that holds it. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.RECORD_COMPONENT)
  @interface Inline {}

  private final String file;
  private final Map<String, String> environment;
  private final InputFiles files;
  private final IdentityHashMap<Object, Section> origins = new IdentityHashMap<>();

  /** A mapping, and the key that introduces it. */
  private record Section(Node key, Map<String, NodeTuple> entries) {}

  Binder(String file, Map<String, String> environment, InputFiles files) {
    this.file = file;
    this.files = files;
    this.environment = environment;
  }

  <T extends Record> T bind(Node document, Class<T> type) {
    return type.cast(record(type, section("the file", document, document)));
  }

  /** Runs a check on a record that this binder made, and adds the line to what it throws. */
  <T> T at(Record bound, Supplier<T> check) {
    try {
      return check.get();
    } catch (SettingsException e) {
      throw e;
    } catch (IllegalArgumentException e) {
      throw blame(Objects.requireNonNull(origins.get(bound)), e);
    }
  }

  /** The line of the key that introduces a record that this binder made. */
  SettingsLine lineOf(Record bound) {
    return new SettingsLine(line(Objects.requireNonNull(origins.get(bound)).key()));
  }

  SettingsException error(SettingsLine line, String problem) {
    return new SettingsException(file, line.number(), problem);
  }

  /** A record's keys and their types, in the order declared. */
  static Map<String, Type> keys(Class<?> type) {
    Map<String, Type> keys = new LinkedHashMap<>();
    for (RecordComponent component : type.getRecordComponents()) {
      if (component.isAnnotationPresent(Inline.class)) {
        keys.putAll(keys(component.getType()));
      } else {
        keys.put(key(component), component.getGenericType());
      }
    }
    return keys;
  }

  private static String key(RecordComponent component) {
    return component.getName().replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
  }

  private @Nullable Object value(Type type, String name, Node key, Node node) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      if (isNull(node)) {
        return null;
      }
      return generic.getRawType() == List.class
          ? list(arguments[0], name, node)
          : map(arguments[1], section(name, key, node));
    }
    Class<?> plain = (Class<?>) type;
    if (plain == Exclusion.class) {
      return isNull(node) ? null : exclusion(name, node);
    }
    if (Scalars.isScalar(plain)) {
      return isNull(node) ? null : scalar(plain, name, node);
    }
    if (!(node instanceof ScalarNode word)) {
      return record(plain, section(name, key, node));
    }
    return isOn(name, word) ? record(plain, new Section(key, Map.of())) : null;
  }

  /**
   * A section can be turned on with its defaults, as in {@code writable: true}. A bare {@code
   * auth:} is on too, because a section left empty must not pass for "no auth".
   */
  private boolean isOn(String name, ScalarNode word) {
    if (isNull(word)) {
      return word.getValue().isEmpty();
    }
    if (Scalars.parse(Boolean.class, expand(word)) instanceof Boolean on) {
      return on;
    }
    throw notPairs(name, word);
  }

  private SettingsException notPairs(String name, Node node) {
    return error(node, name + " must hold 'key: value' pairs");
  }

  private Object scalar(Class<?> type, String name, Node node) {
    Object value = node instanceof ScalarNode text ? Scalars.parse(type, expand(text)) : null;
    if (value == null) {
      throw error(node, "%s must be %s".formatted(name, Scalars.describe(type)));
    }
    return value;
  }

  private Exclusion exclusion(String name, Node node) {
    String text = (String) scalar(String.class, name, node);
    if (text.isEmpty()) {
      throw error(node, name + " must have a value");
    }
    return new Exclusion(text, new SettingsLine(line(node)), false);
  }

  private String expand(ScalarNode node) {
    try {
      return Scalars.expand(node.getValue(), environment, files);
    } catch (IllegalArgumentException e) {
      throw error(node, String.valueOf(e.getMessage()));
    }
  }

  /** A lone value stands for a list of one. */
  private List<Object> list(Type element, String name, Node node) {
    List<Object> values = new ArrayList<>();
    for (Node item : node instanceof SequenceNode items ? items.getValue() : List.of(node)) {
      values.add(entry(element, "each of " + name, item, item));
    }
    return Collections.unmodifiableList(values);
  }

  private Map<String, Object> map(Type element, Section section) {
    Map<String, Object> values = new LinkedHashMap<>();
    section
        .entries()
        .forEach(
            (name, tuple) ->
                values.put(name, entry(element, name, tuple.getKeyNode(), tuple.getValueNode())));
    return Collections.unmodifiableMap(values);
  }

  private Object entry(Type type, String name, Node key, Node node) {
    Object value = value(type, name, key, node);
    if (value == null) {
      throw error(key, name + " must have a value");
    }
    return value;
  }

  private Object record(Class<?> type, Section section) {
    Set<String> known = keys(type).keySet();
    section
        .entries()
        .forEach(
            (name, tuple) -> {
              if (!known.contains(name)) {
                throw error(
                    tuple.getKeyNode(),
                    "unknown key '%s'; %s"
                        .formatted(
                            withoutValue(name),
                            sectionOf(name, type)
                                .map(place -> "it belongs under " + place)
                                .orElseGet(
                                    () ->
                                        "the nearest known key is '%s'"
                                            .formatted(nearest(name, known)))));
              }
            });
    return construct(type, section);
  }

  /** The path to a section directly inside a record that has this key, if there is one. */
  private static Optional<String> sectionOf(String name, Class<?> type) {
    for (Map.Entry<String, Type> key : keys(type).entrySet()) {
      Type inner = key.getValue();
      String path = key.getKey();
      if (inner instanceof ParameterizedType generic) {
        Type[] arguments = generic.getActualTypeArguments();
        inner = arguments[arguments.length - 1];
        path += generic.getRawType() == Map.class ? ".NAME" : "";
      }
      if (inner instanceof Class<?> section
          && !Scalars.isScalar(section)
          && keys(section).containsKey(name)) {
        return Optional.of(path);
      }
    }
    return Optional.empty();
  }

  /** Without a space after its colon, {@code {password:secret}} is all one key. */
  private static String withoutValue(String key) {
    return key.replaceFirst("(?s)([:= ]).+", "$1...");
  }

  private static String nearest(String name, Set<String> known) {
    String typed = withoutValue(name).toLowerCase(Locale.ROOT);
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return Collections.min(known, Comparator.comparing(key -> distance.apply(typed, key)));
  }

  private Object construct(Class<?> type, Section section) {
    RecordComponent[] components = type.getRecordComponents();
    @Nullable Object[] arguments = new Object[components.length];
    for (int i = 0; i < components.length; i++) {
      RecordComponent component = components[i];
      NodeTuple tuple = section.entries().get(key(component));
      if (component.isAnnotationPresent(Inline.class)) {
        arguments[i] = construct(component.getType(), section);
      } else if (tuple != null) {
        arguments[i] =
            value(
                component.getGenericType(),
                key(component),
                tuple.getKeyNode(),
                tuple.getValueNode());
      }
    }
    try {
      Constructor<?> canonical =
          type.getDeclaredConstructor(
              Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
      Object bound = canonical.newInstance(arguments);
      origins.put(bound, section);
      return bound;
    } catch (ReflectiveOperationException e) {
      if (e instanceof InvocationTargetException
          && e.getCause() instanceof IllegalArgumentException invalid) {
        throw blame(section, invalid);
      }
      throw new IllegalStateException("Cannot build " + type, e);
    }
  }

  private Section section(String name, Node key, Node node) {
    Map<String, NodeTuple> entries = new LinkedHashMap<>();
    if (node instanceof MappingNode mapping) {
      for (NodeTuple tuple : mapping.getValue()) {
        if (!(tuple.getKeyNode() instanceof ScalarNode entry)) {
          throw error(tuple.getKeyNode(), "a key must be text");
        }
        NodeTuple earlier = entries.put(entry.getValue(), tuple);
        if (earlier != null) {
          throw error(
              entry,
              "'%s' is already set on line %d"
                  .formatted(withoutValue(entry.getValue()), line(earlier.getKeyNode())));
        }
      }
    } else if (!isNull(node)) {
      throw notPairs(name, node);
    }
    return new Section(key, entries);
  }

  /** Points at the key that is wrong if the section has it, or else at the section. */
  private SettingsException blame(Section section, IllegalArgumentException invalid) {
    NodeTuple entry =
        invalid instanceof InvalidSettingException one ? section.entries().get(one.key()) : null;
    return error(
        entry == null ? section.key() : entry.getKeyNode(), String.valueOf(invalid.getMessage()));
  }

  private SettingsException error(Node node, String problem) {
    return new SettingsException(file, line(node), problem);
  }

  private static int line(Node node) {
    return node.getStartMark().getLine() + 1;
  }

  private static boolean isNull(Node node) {
    return node instanceof ScalarNode && node.getTag().equals(Tag.NULL);
  }
}
