package io.deltaberg.api.admin;

import io.deltaberg.http.Access;
import io.deltaberg.http.Call;
import io.deltaberg.http.HttpException;
import io.deltaberg.http.RouteTable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The web page's files. They are the same for everyone; its data comes from {@link AdminRoutes}.
 */
public final class PageRoutes {
  private static final Pattern ASSET = Pattern.compile("[a-z]+\\.([a-z]+)");
  private static final Map<String, String> MEDIA_TYPES =
      Map.of(
          "js", "text/javascript;charset=utf-8",
          "css", "text/css;charset=utf-8",
          "svg", "image/svg+xml");

  /** With Trusted Types required and no policy allowed, no script can turn a string into markup. */
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  private PageRoutes() {}

  public static void addTo(RouteTable routes) {
    routes
        .add("GET", "/", Access.PUBLIC, call -> send(call, "index.html", "text/html;charset=utf-8"))
        .add("GET", "/assets/{file}", Access.PUBLIC, PageRoutes::asset);
  }

  private static void asset(Call call) throws IOException {
    Matcher name = ASSET.matcher(call.pathParameter("file"));
    String mediaType = name.matches() ? MEDIA_TYPES.get(name.group(1)) : null;
    if (mediaType == null) {
      throw missing();
    }
    send(call, name.group(), mediaType);
  }

  private static void send(Call call, String file, String mediaType) throws IOException {
    try (InputStream content = PageRoutes.class.getResourceAsStream("/io/deltaberg/web/" + file)) {
      if (content == null) {
        throw missing();
      }
      call.replyHeader("Content-Security-Policy", CONTENT_SECURITY_POLICY)
          .replyHeader("X-Content-Type-Options", "nosniff")
          .replyHeader("Cache-Control", "no-cache")
          .reply(mediaType, content.readAllBytes());
    }
  }

  private static HttpException missing() {
    return new HttpException(404, "The web page has no such file");
  }
}
