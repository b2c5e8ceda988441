package io.sharedcapture.flink.internal.source;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.account.Credentials;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where a capture's store is, and how to log in. It is part of the job, and never of its state. */
public record StoreAddress(
    String url,
    String capture,
    @Nullable String user,
    @Nullable String password,
    @Nullable String passwordFile)
    implements Serializable {

  public static StoreAddress of(String url, String capture) {
    if (JdbcUrl.parse(url).database().isEmpty()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The store's URL names no database.",
          "Name it after the port, as in jdbc:mysql://HOST:3306/"
              + CaptureStore.DEFAULT_DATABASE
              + ".");
    }
    return new StoreAddress(url, required(capture, "capture's name"), null, null, null);
  }

  public StoreAddress withUser(String other) {
    return new StoreAddress(url, capture, required(other, "user"), password, passwordFile);
  }

  public StoreAddress withPassword(String other) {
    return new StoreAddress(url, capture, user, required(other, "password"), null);
  }

  public StoreAddress withPasswordFile(String path) {
    return new StoreAddress(url, capture, user, null, required(path, "password file"));
  }

  CaptureStore open() {
    credentials(); // A file that cannot be read is then not taken for a server that is down.
    return CaptureStore.openExisting(url, this::credentials, capture);
  }

  @Override
  public String toString() {
    return "capture " + capture + " at " + JdbcUrl.parse(url);
  }

  private Credentials credentials() {
    JdbcUrl parsed = JdbcUrl.parse(url);
    String name = user != null ? user : parsed.setting("user");
    if (passwordFile == null) {
      return new Credentials(name, password != null ? password : parsed.setting("password"));
    }
    try {
      return new Credentials(
          name, Files.readString(Path.of(passwordFile)).replaceFirst("\\R\\z", ""));
    } catch (IOException | InvalidPathException e) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The password file " + passwordFile + " cannot be read.",
          "Put it on the job manager and on every task manager.",
          e);
    }
  }
}
