package com.example.shop;

import io.sharedcapture.change.Change;
import io.sharedcapture.spring.OnChange;
import java.math.BigDecimal;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Prints the orders in the application's own database, and then each change to them. */
@SpringBootApplication
public class ShopApplication {
  record Order(long id, int customer, BigDecimal amount) {}

  @OnChange("orders")
  void changed(Change change) {
    System.out.println(change.kind() + " " + change.row().as(Order.class));
  }

  public static void main(String[] arguments) {
    SpringApplication.run(ShopApplication.class, arguments);
  }
}
