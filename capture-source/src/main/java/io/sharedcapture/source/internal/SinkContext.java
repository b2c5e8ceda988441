package io.sharedcapture.source.internal;

/** The context as the table sink still asks for it. */
public interface SinkContext extends io.sharedcapture.source.SinkContext {}
