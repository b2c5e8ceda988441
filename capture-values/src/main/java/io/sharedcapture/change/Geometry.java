package io.sharedcapture.change;

import java.util.Arrays;
import java.util.HexFormat;

/**
 * The value of a spatial column.
 *
 * @param srid the spatial reference system, or 0 for a plane without units
 * @param wkb the shape in Well-Known Binary. MySQL stores longitude before latitude, whatever axis
 *     order the reference system declares.
 */
public record Geometry(long srid, byte[] wkb) {
  public Geometry {
    wkb = wkb.clone();
  }

  /** Returns a copy of the shape's bytes. */
  @Override
  public byte[] wkb() {
    return wkb.clone();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Geometry that && srid == that.srid && Arrays.equals(wkb, that.wkb);
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(srid) + Arrays.hashCode(wkb);
  }

  @Override
  public String toString() {
    return "SRID=" + srid + ";" + HexFormat.of().formatHex(wkb);
  }
}
