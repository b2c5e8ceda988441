package io.sharedcapture.core.internal.load;

/**
 * Consecutive rows of a table.
 *
 * @param images the row images; row {@code i} runs from {@code ends[i - 1]}, or 0, to {@code
 *     ends[i]}
 * @param ends where each image ends
 * @param resumeToken where the next chunk begins; it can be stored
 * @param last whether the table has no more rows to load
 */
public record Chunk(byte[] images, int[] ends, byte[] resumeToken, boolean last) {}
