/** Shared Capture in a Spring Boot application. */
@NullMarked
package com.example.shop;

import org.jspecify.annotations.NullMarked;
