package org.apache.flink.agents.api.chat.model.routing;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.agents.api.resource.ResourceDescriptor;

/** Only the builder: the router itself is made by a running job. */
public class ModelRouter {
    public static final String CANDIDATES_KEY = "candidates";
    public static final String DEFAULT_MODEL_KEY = "default_model";
    public static final String STRATEGY_TYPE_KEY = "strategy_type";
    public static final String STRATEGY_ARGS_KEY = "strategy_args";
    public static final String STRATEGY_EXECUTOR_CLASS_KEY = "strategy_executor_class";

    private ModelRouter() {}

    public static Builder of(String... candidates) {
        return new Builder(candidates);
    }

    public static final class Builder {
        private final List<String> names = new ArrayList<>();
        private final Map<String, String> described = new HashMap<>();
        private RoutingStrategy strategy;
        private String defaultName;
        private boolean fallsBack;

        private Builder(String[] candidates) {
            Collections.addAll(names, candidates);
        }

        public Builder strategy(RoutingStrategy chosen) {
            strategy = chosen;
            return this;
        }

        public Builder describe(String name, String text) {
            requireCandidate(name);
            described.put(name, text);
            return this;
        }

        public Builder defaultModel(String name) {
            defaultName = name;
            return this;
        }

        public Builder fallback(boolean enabled) {
            fallsBack = enabled;
            return this;
        }

        public ResourceDescriptor build() {
            if (strategy == null) {
                throw new IllegalStateException("a router needs a strategy");
            }
            long usable = names.stream().filter(Checks::isText).distinct().count();
            Checks.require(usable > 0 && usable == names.size(), "candidates need distinct names");
            Stream.ofNullable(defaultName).forEach(this::requireCandidate);
            strategy.rules().keySet().forEach(this::requireCandidate);

            Map<String, Object> arguments = new HashMap<>();
            arguments.put(CANDIDATES_KEY, List.copyOf(names));
            arguments.put("candidate_descriptions", described.isEmpty() ? null : new HashMap<>(described));
            arguments.put(DEFAULT_MODEL_KEY, defaultName);
            arguments.put("fallback", fallsBack);
            arguments.put(STRATEGY_TYPE_KEY, strategy.getType().tag());
            arguments.put(STRATEGY_ARGS_KEY, strategy.getArguments());
            arguments.put(STRATEGY_EXECUTOR_CLASS_KEY, strategy.getExecutorClass());
            arguments.values().removeIf(Objects::isNull);
            return new ResourceDescriptor(ModelRouter.class.getName(), arguments);
        }

        private void requireCandidate(Object name) {
            Checks.require(names.contains(name), name + " is not a candidate");
        }
    }
}
