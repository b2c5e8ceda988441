package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.Change;
import io.sharedcapture.flink.internal.table.Instruction.Cascade;
import io.sharedcapture.flink.internal.table.Instruction.Sweep;
import io.sharedcapture.flink.internal.table.Instruction.Write;
import io.sharedcapture.flink.internal.types.BytesSerializer;
import io.sharedcapture.flink.internal.types.ChangeSerializer;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.SchemaCodec;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;

/** Writes instructions, for the network and for unaligned checkpoints. */
public final class InstructionSerializer extends BytesSerializer<Instruction> {
  private static final long serialVersionUID = 1;
  private static final int WRITE = 1;
  private static final int SWEEP = 2;
  private static final int CASCADE = 3;

  private final ChangeSerializer changes = new ChangeSerializer();

  /** What a checkpoint keeps of the serializer. */
  public static final class Snapshot extends SimpleTypeSerializerSnapshot<Instruction> {
    public Snapshot() {
      super(InstructionSerializer::new);
    }
  }

  @Override
  protected byte[] encode(Instruction instruction) {
    ByteWriter out = new ByteWriter(256).bigEndian(instruction.shard(), Long.BYTES);
    if (instruction instanceof Write write) {
      write(write, out.u8(WRITE));
    } else if (instruction instanceof Sweep sweep) {
      out.u8(SWEEP).text(sweep.kind().name());
      SchemaCodec.write(sweep.table(), out);
      out.varint(sweep.version());
    } else if (instruction instanceof Cascade cascade) {
      SchemaCodec.write(cascade.table(), out.u8(CASCADE));
      out.varint(KeptRow.micros(cascade.commitTime())).varint(cascade.version());
      out.list(cascade.steps(), step -> write(step, out));
    }
    return out.toByteArray();
  }

  @Override
  protected Instruction decode(byte[] bytes) {
    ByteReader in = new ByteReader(bytes);
    long shard = in.bigEndian(Long.BYTES);
    return switch (in.u8()) {
      case WRITE ->
          new Write(
              shard,
              SchemaCodec.readName(in),
              in.text(),
              in.bool() ? in.blob() : null,
              in.bool() ? SchemaCodec.read(in) : null);
      case SWEEP ->
          new Sweep(shard, in.constant(Sweep.Kind.class), SchemaCodec.readName(in), in.varint());
      case CASCADE ->
          new Cascade(
              shard,
              SchemaCodec.readName(in),
              KeptRow.instant(in.varint()),
              in.varint(),
              in.list(() -> readStep(in)));
      default -> throw new MalformedBytesException("unknown instruction");
    };
  }

  @Override
  public TypeSerializer<Instruction> duplicate() {
    return new InstructionSerializer();
  }

  @Override
  public TypeSerializerSnapshot<Instruction> snapshotConfiguration() {
    return new Snapshot();
  }

  private static void write(Write write, ByteWriter out) {
    byte[] row = write.row();
    TableSchema schema = write.schema();
    SchemaCodec.write(write.table(), out);
    out.text(write.key()).bool(row != null);
    if (row != null) {
      out.blob(row);
    }
    out.bool(schema != null);
    if (schema != null) {
      SchemaCodec.write(schema, out);
    }
  }

  private void write(Cascade.Step step, ByteWriter out) {
    Change set = step.set();
    out.list(step.columns(), out::text).text(step.value()).bool(set != null);
    if (set != null) {
      out.blob(changes.encode(set));
    }
  }

  private Cascade.Step readStep(ByteReader in) {
    return new Cascade.Step(
        in.list(in::text), in.text(), in.bool() ? changes.decode(in.blob()) : null);
  }
}
