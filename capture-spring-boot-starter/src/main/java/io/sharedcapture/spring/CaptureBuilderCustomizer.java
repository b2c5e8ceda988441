package io.sharedcapture.spring;

import io.sharedcapture.core.CaptureBuilder;

/** A bean that has the last word on the capture's settings, such as those without a property. */
@FunctionalInterface
public interface CaptureBuilderCustomizer {
  /** Changes the builder, after the properties were applied to it. */
  void customize(CaptureBuilder builder);
}
