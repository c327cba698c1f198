package rowshunt.spark;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import rowshunt.Router;
import rowshunt.RouterBuilder;

/**
 * A router's source on its way to the executors. However many tasks get it, a JVM compiles once.
 */
final class Shipment implements Serializable {
  private static final long serialVersionUID = 1;

  /**
   * More than the queries that run at once. The garbage collector frees a router that drops out.
   */
  private static final int KEPT_ROUTERS = 32;

  private static final Map<Shipment, Router> COMPILED = new LinkedHashMap<>(16, 0.75f, true);

  final RouterBuilder source;

  /** Spark hashes its expressions very often while it plans. */
  private final int hash;

  Shipment(RouterBuilder source) {
    this.source = source;
    hash = source.hashCode();
  }

  Router router() {
    synchronized (COMPILED) {
      Router router = COMPILED.computeIfAbsent(this, shipment -> source.build());
      if (COMPILED.size() > KEPT_ROUTERS) {
        COMPILED.remove(COMPILED.keySet().iterator().next());
      }
      return router;
    }
  }

  @Override
  public boolean equals(Object other) {
    return other == this || other instanceof Shipment && source.equals(((Shipment) other).source);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** Plans go to logs and to Spark's web pages, so they show neither conditions nor parameters. */
  @Override
  public String toString() {
    return "rules@" + Integer.toHexString(hash);
  }
}
