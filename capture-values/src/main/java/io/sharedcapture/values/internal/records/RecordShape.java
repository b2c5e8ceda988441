package io.sharedcapture.values.internal.records;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record class's components, and the columns that they take. */
public final class RecordShape {
  private static final ClassValue<RecordShape> SHAPES =
      new ClassValue<>() {
        @Override
        protected RecordShape computeValue(Class<?> type) {
          return new RecordShape(type);
        }
      };

  private record Component(RecordComponent declared, ComponentReaders.Reader reader) {
    @Override
    public String toString() {
      return "%s.%s (%s)"
          .formatted(
              declared.getDeclaringRecord().getSimpleName(),
              declared.getName(),
              declared.getType().getSimpleName());
    }
  }

  /** The column of each component, under one schema. */
  private record Match(TableSchema schema, List<Column> columns) {}

  private final List<Component> components;
  private final Constructor<?> constructor;
  private volatile @Nullable Match last;

  private RecordShape(Class<?> type) {
    if (!type.isRecord()) {
      throw invalid(
          type.getName() + " is not a record class.", "Declare it with the keyword record.");
    }
    components = Stream.of(type.getRecordComponents()).map(RecordShape::component).toList();
    try {
      constructor =
          type.getDeclaredConstructor(
              Stream.of(type.getRecordComponents())
                  .map(RecordComponent::getType)
                  .toArray(Class<?>[]::new));
      constructor.setAccessible(true);
    } catch (NoSuchMethodException | InaccessibleObjectException e) {
      throw invalid(
          "The constructor of " + type.getName() + " cannot be called.",
          "Open its package to io.sharedcapture.values.");
    }
  }

  public static <T> T read(Row row, Class<T> type) {
    return type.cast(SHAPES.get(required(type, "record class")).read(row));
  }

  private Object read(Row row) {
    Match match = last;
    if (match == null || !match.schema().equals(row.schema())) {
      match =
          new Match(
              row.schema(), components.stream().map(each -> columnOf(each, row.schema())).toList());
      last = match;
    }
    @Nullable Object[] values = new Object[components.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = value(components.get(i), row, match.columns().get(i));
    }
    try {
      return constructor.newInstance(values);
    } catch (ReflectiveOperationException e) {
      // A record's constructor throws nothing that is checked.
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
    }
  }

  private static @Nullable Object value(Component component, Row row, Column column) {
    try {
      return component.reader().read(row, column);
    } catch (CaptureException e) {
      throw new CaptureException(
          e.reason(),
          component + " cannot be filled. " + e.problem().detail(),
          "Give the component a type that holds the column's values. Object takes all.");
    }
  }

  private static Component component(RecordComponent declared) {
    return new Component(
        declared,
        ComponentReaders.of(declared.getGenericType())
            .orElseThrow(
                () ->
                    invalid(
                        "No column can be read as %s, the type of %s.%s."
                            .formatted(
                                declared.getGenericType().getTypeName(),
                                declared.getDeclaringRecord().getSimpleName(),
                                declared.getName()),
                        "Use a type that Row.as lists.")));
  }

  private static Column columnOf(Component component, TableSchema schema) {
    String name = component.declared().getName();
    List<Column> alike =
        schema.columns().stream()
            .filter(column -> ComponentReaders.isAlike(column.name(), name))
            .toList();
    if (alike.size() == 1) {
      return alike.get(0);
    }
    return schema
        .findColumn(name)
        .orElseThrow(
            () ->
                alike.isEmpty()
                    ? invalid(
                        "%s has no column %s for %s."
                            .formatted(
                                schema.name(),
                                name.replaceAll("(?<=[\\p{Ll}\\d])(?=\\p{Lu})", "_")
                                    .toLowerCase(Locale.ROOT),
                                component),
                        "Name the component after one of "
                            + String.join(", ", schema.columnNames())
                            + ".")
                    : invalid(
                        "%s could take any of the columns %s of %s."
                            .formatted(
                                component,
                                alike.stream().map(Column::name).toList(),
                                schema.name()),
                        "Spell the component as its column."));
  }

  private static CaptureException invalid(String detail, String remedy) {
    return new CaptureException(Reason.INVALID_ARGUMENT, detail, remedy);
  }
}
