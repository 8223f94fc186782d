package com.acme;

import java.util.HashMap;
import org.apache.flink.agents.api.chat.model.routing.*;

/** Executors of every shape, sound or not. */
public class Shapes {
    public static class NoArg implements CustomRoutingExecutor {
        @Override
        public RoutingDecision route(RoutingStrategy strategy, RoutingContext context) {
            return RoutingDecision.abstain();
        }
    }

    public static class Child extends NoArg {}

    public interface Sub extends CustomRoutingExecutor {}

    public abstract static class Abstract implements CustomRoutingExecutor {}

    public static class Unrelated {}

    public class Inner extends NoArg {}

    static class Hidden extends NoArg {
        public Hidden() {}
    }

    static class HiddenDefault extends NoArg {}

    public static class PrivateCtor extends NoArg {
        private PrivateCtor() {}
    }

    public static class StringCtor extends NoArg {
        public StringCtor(String name) {}
    }

    public static class HashMapCtor extends NoArg {
        public HashMapCtor(HashMap<String, Object> args) {}
    }
}
