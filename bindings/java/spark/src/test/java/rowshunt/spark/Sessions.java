package rowshunt.spark;

import org.apache.spark.sql.SparkSession;

/** The one session that all tests share, on loopback. */
final class Sessions {
  static final SparkSession SPARK =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.ui.enabled", false)
          .config("spark.sql.extensions", Extension.class.getName())
          .config("spark.sql.ansi.enabled", true)
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.shuffle.partitions", 2)
          .config("spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED")
          .config("spark.sql.warehouse.dir", "target/warehouse")
          // Generated code that does not compile must fail a test, and not fall back.
          .config("spark.sql.codegen.fallback", false)
          .config("spark.sql.codegen.factoryMode", "CODEGEN_ONLY")
          .getOrCreate();

  private Sessions() {}
}
