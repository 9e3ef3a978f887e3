package io.deltaberg.api.iceberg;

import io.deltaberg.http.Call;
import io.deltaberg.http.HttpException;
import io.deltaberg.http.Route;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * Iceberg's catalog code, on which the overlay is built, rejects a client's input with general
 * exceptions. Around the overlay those mean 400. Anywhere else they are bugs, and get 500.
 */
final class OverlayErrors {
  private OverlayErrors() {}

  static <T> T mapped(Supplier<T> work) {
    try {
      return work.get();
    } catch (IllegalArgumentException e) {
      throw HttpException.badRequest(IllegalArgumentException.class, e);
    } catch (ValidationException e) {
      throw HttpException.badRequest(ValidationException.class, e);
    } catch (UnsupportedOperationException e) {
      throw HttpException.badRequest(UnsupportedOperationException.class, e);
    }
  }

  static Route.Handler mapping(Consumer<Call> handler) {
    return call ->
        mapped(
            () -> {
              handler.accept(call);
              return call;
            });
  }
}
