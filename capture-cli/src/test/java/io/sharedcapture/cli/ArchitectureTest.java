package io.sharedcapture.cli;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sharedcapture.values.internal.sql.Sql;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.sharedcapture");

  private static final String[] DEBEZIUM = {
    "io.debezium..", "org.apache.kafka..", "com.github.shyiko.."
  };

  @Test
  void eachModuleDependsOnlyOnThoseBelowIt() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("store")
        .definedBy("io.sharedcapture.store..")
        .layer("values")
        .definedBy(
            "io.sharedcapture.values..",
            "io.sharedcapture.account..",
            "io.sharedcapture.schema..",
            "io.sharedcapture.change..",
            "io.sharedcapture.error..")
        .layer("source")
        .definedBy(
            "io.sharedcapture.source..",
            "io.sharedcapture.sink..",
            "io.sharedcapture.compare..",
            "io.sharedcapture.json..")
        .layer("core")
        .definedBy("io.sharedcapture.core..")
        .layer("testkit")
        .definedBy("io.sharedcapture.testkit..")
        .layer("cli")
        .definedBy("io.sharedcapture.cli..")
        .whereLayer("values")
        .mayNotAccessAnyLayer()
        .whereLayer("store")
        .mayOnlyAccessLayers("values")
        .whereLayer("source")
        .mayOnlyAccessLayers("values", "store")
        .whereLayer("core")
        .mayOnlyAccessLayers("values", "store", "source")
        .whereLayer("testkit")
        .mayOnlyAccessLayers("values", "store", "source", "core")
        .whereLayer("cli")
        .mayOnlyAccessLayers("values", "store", "source", "core")
        .ensureAllClassesAreContainedInArchitecture()
        .check(CODE);
  }

  @Test
  void theInternalPackagesFormNoCycle() {
    slices()
        .matching("io.sharedcapture.(**)")
        .should()
        .beFreeOfCycles()
        .check(CODE.that(resideInAPackage("..internal..")));
  }

  @Test
  void otherModulesReachTheStoreOnlyThroughItsDoors() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.sharedcapture.store..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.sharedcapture.store.internal.storage", "io.sharedcapture.store.internal.jdbc")
        .check(CODE);
  }

  @Test
  void onlyOnePackageOfTheStoreHasSql() {
    noClasses()
        .that()
        .resideInAPackage("io.sharedcapture.store..")
        .and()
        .resideOutsideOfPackage("io.sharedcapture.store.internal.jdbc")
        .should()
        .accessClassesThat(
            resideInAPackage("java.sql..").or(JavaClass.Predicates.equivalentTo(Sql.class)))
        .check(CODE);
  }

  @Test
  void theTableSinkAndCompareUseNothingOfTheLogThatAUserCannot() {
    noClasses()
        .that()
        .resideInAnyPackage("io.sharedcapture.sink..", "io.sharedcapture.compare..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.sharedcapture.store.internal..", "io.sharedcapture.source.internal..")
        .check(CODE);
  }

  @Test
  void onePackageImportsDebeziumAndKafka() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.sharedcapture.core.internal.debezium")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(DEBEZIUM)
        .check(CODE);
  }

  @Test
  void theCommandsUseOnlyThePublicApi() {
    noClasses()
        .that()
        .resideInAPackage("io.sharedcapture.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.sharedcapture..internal..")
        .check(CODE);
  }

  @Test
  void thePublicApiShowsNoInternalType() {
    List<String> leaks =
        CODE.that(not(resideInAPackage("..internal.."))).stream()
            .filter(ArchitectureTest::isVisible)
            .flatMap(type -> type.getCodeUnits().stream())
            .filter(unit -> unit.getModifiers().contains(JavaModifier.PUBLIC))
            .filter(
                unit ->
                    unit.getAllInvolvedRawTypes().stream()
                        .anyMatch(
                            resideInAPackage("io.sharedcapture..internal..")
                                .or(resideInAnyPackage(DEBEZIUM))))
            .map(JavaCodeUnit::getFullName)
            .toList();

    assertThat(leaks).isEmpty();
  }

  @Test
  void theProtocolsDecisionsDoNoIoOfTheirOwn() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.sharedcapture.core.internal.reader",
            "io.sharedcapture.store.internal.frame",
            "io.sharedcapture.store.internal.state")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.sql..",
            "java.net..",
            "io.sharedcapture.store.internal.jdbc",
            "io.sharedcapture.values.internal.sql")
        .check(CODE);
  }

  @Test
  void theLibraryKeepsNoStaticStateAndNeverEndsTheJvm() {
    fields().that().areStatic().should().beFinal().check(CODE);
    noClasses()
        .that()
        .resideOutsideOfPackages("io.sharedcapture.cli..", "io.sharedcapture.testkit..")
        .should()
        .callMethod(System.class, "exit", int.class)
        .check(CODE);
  }

  @Test
  void everyPackageIsNullMarkedAndNamedForWhatItDoes() {
    assertThat(CODE.stream().map(JavaClass::getPackage).distinct())
        .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    classes()
        .should()
        .resideOutsideOfPackages("..util..", "..impl..", "..manager..", "..common..")
        .check(CODE);
  }

  private static boolean isVisible(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC)
        && type.getEnclosingClass().map(ArchitectureTest::isVisible).orElse(true);
  }
}
