package io.sharedcapture.values.internal.records;

import static java.util.Map.entry;

import io.sharedcapture.change.EnumValue;
import io.sharedcapture.change.Geometry;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.SetValue;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a column is read as each type that a record's component may have. Nothing is rounded. */
final class ComponentReaders {
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern SEPARATORS = Pattern.compile("[_ -]");
  private static final int UUID_BYTES = 16;

  /** Fails as a row's getters do. */
  interface Reader {
    @Nullable Object read(Row row, Column column);
  }

  private interface Getter<T> {
    @Nullable T get(Row row, String column);
  }

  private static final Map<Class<?>, Reader> PLAIN =
      Map.ofEntries(
          entry(Object.class, plain(Row::get)),
          entry(String.class, plain(Row::getString)),
          entry(Integer.class, plain(Row::getInt)),
          entry(Long.class, plain(Row::getLong)),
          entry(BigInteger.class, plain(Row::getBigInteger)),
          entry(BigDecimal.class, plain(Row::getBigDecimal)),
          entry(Float.class, plain(Row::getFloat)),
          entry(Double.class, plain(Row::getDouble)),
          entry(byte[].class, plain(Row::getBytes)),
          entry(float[].class, plain(Row::getVector)),
          entry(LocalDate.class, plain(Row::getLocalDate)),
          entry(LocalDateTime.class, plain(Row::getLocalDateTime)),
          entry(Instant.class, plain(Row::getInstant)),
          entry(Duration.class, plain(Row::getDuration)),
          entry(EnumValue.class, plain(Row::getEnum)),
          entry(SetValue.class, plain(Row::getSet)),
          entry(Geometry.class, plain(Row::getGeometry)),
          entry(
              Short.class,
              narrowed(
                  Row::getLong,
                  "is out of range",
                  n -> n == n.shortValue() ? n.shortValue() : null)),
          entry(
              Byte.class,
              narrowed(
                  Row::getLong, "is out of range", n -> n == n.byteValue() ? n.byteValue() : null)),
          entry(
              Year.class,
              narrowed(
                  Row::getInt,
                  "is no year",
                  n -> n > 0 && n <= Year.MAX_VALUE ? Year.of(n) : null)),
          entry(
              OffsetDateTime.class,
              narrowed(Row::getInstant, "", time -> time.atOffset(ZoneOffset.UTC))),
          entry(
              LocalTime.class,
              narrowed(
                  Row::getDuration,
                  "is no time of day",
                  time ->
                      time.isNegative() || time.toDays() > 0
                          ? null
                          : LocalTime.MIDNIGHT.plus(time))),
          entry(Boolean.class, ComponentReaders::truth),
          entry(UUID.class, ComponentReaders::uuid));

  private ComponentReaders() {}

  static Optional<Reader> of(Type type) {
    if (type instanceof ParameterizedType generic) {
      Type element = generic.getActualTypeArguments()[0];
      if (generic.getRawType().equals(Optional.class)) {
        return of(element)
            .map(inner -> (row, column) -> Optional.ofNullable(inner.read(row, column)));
      }
      return generic.getRawType().equals(Set.class)
          ? labels(element).map(ComponentReaders::set)
          : Optional.empty();
    } else if (type instanceof Class<?> plain && plain.isPrimitive()) {
      return of(MethodType.methodType(plain).wrap().returnType()).map(ComponentReaders::notNull);
    } else if (type instanceof Class<?> plain && plain.isEnum()) {
      return labels(plain)
          .map(constant -> narrowed(Row::getString, "is none of the enum's constants", constant));
    }
    return Optional.ofNullable(type instanceof Class<?> plain ? PLAIN.get(plain) : null);
  }

  /** Returns whether two names differ only in letter case and in what parts their words. */
  static boolean isAlike(String one, String other) {
    return fold(one).equals(fold(other));
  }

  private static String fold(String name) {
    return SEPARATORS.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }

  /** Returns what a label stands for. Constants that are alike are told apart by their spelling. */
  private static Optional<Function<String, @Nullable Object>> labels(Type type) {
    if (type instanceof Class<?> plain && plain.isEnum()) {
      Map<String, List<Enum<?>>> alike =
          Stream.of(plain.getEnumConstants())
              .<Enum<?>>map(each -> (Enum<?>) each)
              .collect(Collectors.groupingBy(each -> fold(each.name())));
      return Optional.of(
          label -> {
            List<Enum<?>> found = alike.getOrDefault(fold(label), List.of());
            return found.stream()
                .filter(each -> found.size() == 1 || each.name().equals(label))
                .findAny()
                .orElse(null);
          });
    }
    return type.equals(String.class) ? Optional.of(label -> label) : Optional.empty();
  }

  private static Reader set(Function<String, @Nullable Object> member) {
    return narrowed(
        Row::getSet,
        "has a member that is none of the enum's constants",
        value -> {
          Set<@Nullable Object> members = new LinkedHashSet<>();
          value.labels().forEach(label -> members.add(member.apply(label)));
          return members.contains(null) ? null : Collections.unmodifiableSet(members);
        });
  }

  private static @Nullable Object truth(Row row, Column column) {
    Boolean value = row.getBoolean(column.name());
    if (Boolean.TRUE.equals(value) && !BigInteger.ONE.equals(row.getBigInteger(column.name()))) {
      throw unfit(row, column, "is neither 0 nor 1");
    }
    return value;
  }

  private static @Nullable Object uuid(Row row, Column column) {
    Reader reader =
        column.type().isBinary()
            ? narrowed(
                Row::getBytes,
                "does not have 16 bytes",
                bytes ->
                    bytes.length == UUID_BYTES
                        ? new UUID(
                            ByteBuffer.wrap(bytes).getLong(0),
                            ByteBuffer.wrap(bytes).getLong(Long.BYTES))
                        : null)
            : narrowed(
                Row::getString,
                "is no UUID",
                text -> UUID_TEXT.matcher(text).matches() ? UUID.fromString(text) : null);
    return reader.read(row, column);
  }

  private static Reader plain(Getter<?> getter) {
    return (row, column) -> getter.get(row, column.name());
  }

  /** {@code convert} gives null for a value that does not fit, and {@code unfit} says why. */
  private static <T> Reader narrowed(
      Getter<T> getter, String unfit, Function<T, @Nullable Object> convert) {
    return (row, column) -> {
      T value = getter.get(row, column.name());
      Object converted = value == null ? null : convert.apply(value);
      if (value != null && converted == null) {
        throw unfit(row, column, unfit);
      }
      return converted;
    };
  }

  private static Reader notNull(Reader boxed) {
    return (row, column) -> {
      Object value = boxed.read(row, column);
      if (value == null) {
        throw unfit(row, column, "is NULL");
      }
      return value;
    };
  }

  private static CaptureException unfit(Row row, Column column, String why) {
    return new CaptureException(
        Reason.VALUE_UNREPRESENTABLE,
        "A value in column " + column.name() + " of " + row.schema().name() + " " + why + ".",
        "Read it as another type.");
  }
}
