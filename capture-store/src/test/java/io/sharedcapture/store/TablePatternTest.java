package io.sharedcapture.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.schema.TableName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TablePatternTest {
  @ParameterizedTest(name = "{0} matching {1} is {2}")
  @CsvSource({
    "shop.*, shop.orders, true",
    "shop.*, shops.orders, false",
    "Tenant_*.orders, tenant_.ORDERS, true",
    "tenant_*.orders, tenantx1.orders, false",
    "*.a%*, s.ab, false",
    "*.a?*, s.ab, false",
    "s.ab*ba, s.aba, false",
    "s.*a*a, s.aa, true",
    "s.*a*b, s.abab, true",
    "s.*a*b, s.aba, false",
    "s.**, s.a, true",
    "`a.b`.*, `a.b`.c, true",
    "`s*`.*, sx.t, false",
    "*.\"t*\", s.tx, false",
    "*.`t*`, s.`t*`, true",
    "*.` t`, s.` t`, true"
  })
  void onlyAStarOutsideQuotesIsAWildcardAlsoInTheStoredText(
      String typed, String table, boolean matches) {
    TablePattern pattern = TablePattern.of(typed);
    assertThat(pattern.matches(TableName.parse(table))).isEqualTo(matches);
    assertThat(TablePattern.of(pattern.text())).isEqualTo(pattern);
  }
}
