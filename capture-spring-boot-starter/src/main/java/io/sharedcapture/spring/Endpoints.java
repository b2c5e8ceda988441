package io.sharedcapture.spring;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.DeadLetters;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.TablePattern;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Finds the beans and methods that have {@link OnChange}.
 *
 * @param database gives that of a table which is named without one
 */
record Endpoints(ConfigurableListableBeanFactory beans, Supplier<String> database) {
  private static final Pattern QUOTED = Pattern.compile("`[^`]*`");

  /** What to subscribe to, and how to start its consumer. */
  record Endpoint(
      String where, SubscriptionRequest request, Function<CapturedLogSource, LogConsumer> start) {}

  List<Endpoint> find() {
    Map<String, Endpoint> byName = new LinkedHashMap<>();
    for (String bean : beans.getBeanNamesForType(Object.class)) {
      for (Endpoint found :
          ScopedProxyUtils.isScopedTarget(bean) ? List.<Endpoint>of() : in(bean)) {
        Endpoint first = byName.putIfAbsent(found.request().name(), found);
        if (first != null) {
          throw invalid(
              found.where(),
              "has the subscription "
                  + found.request().name()
                  + " of "
                  + first.where()
                  + ", so only one would get its changes",
              "Give each a name of its own.");
        }
      }
    }
    return List.copyOf(byName.values());
  }

  private List<Endpoint> in(String bean) {
    List<Endpoint> found = new ArrayList<>();
    OnChange onBean = beans.findAnnotationOnBean(bean, OnChange.class, false);
    if (onBean != null) {
      found.add(endpoint("the bean " + bean, onBean, ofSink(bean)));
    }
    Class<?> type = typeOf(bean);
    if (type != null
        && !type.getName().startsWith("org.springframework.")
        && AnnotationUtils.isCandidateClass(type, OnChange.class)) {
      annotatedMethods(type)
          .forEach(
              (method, onMethod) -> {
                String where = type.getSimpleName() + "." + method.getName();
                found.add(endpoint(where, onMethod, ofMethod(where, beans.getBean(bean), method)));
              });
    }
    return found;
  }

  private @Nullable Class<?> typeOf(String bean) {
    Class<?> type = AutoProxyUtils.determineTargetClass(beans, bean);
    return type == null ? null : ClassUtils.getUserClass(type);
  }

  private static Map<Method, OnChange> annotatedMethods(Class<?> type) {
    MethodIntrospector.MetadataLookup<OnChange> lookup =
        method ->
            AnnotatedElementUtils.hasAnnotation(method, Bean.class)
                ? null
                : AnnotatedElementUtils.findMergedAnnotation(method, OnChange.class);
    try {
      return MethodIntrospector.selectMethods(type, lookup);
    } catch (IllegalStateException lacksAnOptionalLibrary) {
      return Map.of();
    }
  }

  private Function<CapturedLogSource, LogConsumer> ofSink(String name) {
    Object bean = beans.getBean(name);
    if (bean instanceof JdbcSink sink) {
      return source -> source.consume(sink);
    } else if (bean instanceof Sink sink) {
      return source -> source.consume(sink);
    }
    throw invalid(
        "the bean " + name,
        "needs a Sink or a JdbcSink",
        "Implement one, or annotate a method that takes a Change.");
  }

  /** The call goes through the bean's proxy, so that annotations such as Transactional apply. */
  private static Function<CapturedLogSource, LogConsumer> ofMethod(
      String where, Object bean, Method declared) {
    Method method = AopUtils.selectInvocableMethod(declared, bean.getClass());
    ReflectionUtils.makeAccessible(method);
    // Work that is left to another thread or to a returned publisher would count as done.
    if (method.getReturnType() != void.class
        || AnnotatedElementUtils.hasAnnotation(declared, Async.class)
        || AnnotatedElementUtils.hasAnnotation(declared.getDeclaringClass(), Async.class)) {
      throw invalid(
          where,
          "needs a method that has done its work when it returns",
          "Make it void, and not @Async.");
    }
    List<Class<?>> parameters = List.of(method.getParameterTypes());
    if (parameters.equals(List.of(Change.class))) {
      return source -> source.consumeEach(change -> call(bean, method, change));
    } else if (parameters.equals(List.of(Batch.class))) {
      return source -> source.consume(Sink.appending(batch -> call(bean, method, batch)));
    }
    throw invalid(
        where,
        "needs a method that takes one Change or one Batch",
        "For a record, call change.row().as(YourRecord.class).");
  }

  private static void call(Object bean, Method method, Object argument) throws Exception {
    try {
      method.invoke(bean, argument);
    } catch (InvocationTargetException e) {
      ReflectionUtils.rethrowException(e.getTargetException());
    }
  }

  private Endpoint endpoint(
      String where, OnChange wanted, Function<CapturedLogSource, LogConsumer> start) {
    String table = qualified(where, resolved(wanted.value()));
    // A pattern that is named as itself would share its tables' subscriptions with their own uses.
    String usual = TablePattern.of(table).hasWildcard() ? "all:" + table : table;
    SubscriptionRequest request =
        SubscriptionRequest.of(wanted.name().isEmpty() ? usual : resolved(wanted.name()), table);
    if (wanted.columns().length > 0) {
      request =
          request.withColumns(
              Stream.of(wanted.columns()).map(this::resolved).toArray(String[]::new));
    }
    if (wanted.acceptUnloggedCascades()) {
      request = request.acceptingUnloggedCascades();
    }
    DeadLetters letters =
        wanted.deadLetters().isEmpty()
            ? null
            : beans.getBean(resolved(wanted.deadLetters()), DeadLetters.class);
    return new Endpoint(
        where,
        wanted.changesOnly() ? request.changesOnly() : request,
        source -> start.apply(letters == null ? source : source.withDeadLetters(letters)));
  }

  private String qualified(String where, String table) {
    if (QUOTED.matcher(table).replaceAll("").contains(".")) {
      return table;
    }
    String own = database.get();
    if (own.isEmpty()) {
      throw invalid(
          where,
          "names no database for " + table + ", and neither does the source's URL",
          "Write it as DATABASE." + table + ".");
    }
    return (own.matches("[\\w$-]+") ? own : TableName.quote(own)) + "." + table;
  }

  private String resolved(String text) {
    return Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), "").strip();
  }

  private static CaptureException invalid(String where, String what, String remedy) {
    return new CaptureException(
        Reason.INVALID_ARGUMENT, "@OnChange on " + where + " " + what + ".", remedy);
  }
}
