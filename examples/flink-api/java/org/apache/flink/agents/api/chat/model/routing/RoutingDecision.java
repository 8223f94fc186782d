package org.apache.flink.agents.api.chat.model.routing;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

public final class RoutingDecision implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String selectedModel;
    private final boolean abstain;
    private final String reason;
    private final Double score;
    private final Map<String, Object> metadata;
    private final Double decisionMs;

    public RoutingDecision(
            String selectedModel,
            boolean abstain,
            String reason,
            Double score,
            Map<String, Object> metadata,
            Double decisionMs) {
        Checks.require(
                abstain ? selectedModel == null : Checks.isText(selectedModel),
                "a decision either names a model or abstains");
        this.selectedModel = selectedModel;
        this.abstain = abstain;
        this.reason = reason;
        this.score = score;
        this.metadata = Checks.frozen(metadata);
        this.decisionMs = decisionMs;
    }

    public String getSelectedModel() {
        return selectedModel;
    }

    public boolean isAbstain() {
        return abstain;
    }

    public String getReason() {
        return reason;
    }

    public Double getScore() {
        return score;
    }

    public Map<String, Object> getMetadata() {
        return metadata;
    }

    public Double getDecisionMs() {
        return decisionMs;
    }

    public RoutingDecision withDecisionMs(double elapsed) {
        return new RoutingDecision(selectedModel, abstain, reason, score, metadata, elapsed);
    }

    public static RoutingDecision of(String selectedModel) {
        return builder(selectedModel).build();
    }

    public static RoutingDecision abstain() {
        return new RoutingDecision(null, true, null, null, Map.of(), null);
    }

    public static Builder builder(String selectedModel) {
        return new Builder(selectedModel);
    }

    public static final class Builder {
        private final Map<String, Object> metadata = new HashMap<>();
        private final String model;
        private String reason;
        private Double score;

        private Builder(String model) {
            Checks.require(Checks.isText(model), "a selection needs a model's name");
            this.model = model;
        }

        public Builder reason(String text) {
            reason = text;
            return this;
        }

        public Builder score(double value) {
            score = value;
            return this;
        }

        public Builder metadata(String key, Object value) {
            metadata.put(key, value);
            return this;
        }

        public RoutingDecision build() {
            return new RoutingDecision(model, false, reason, score, metadata, null);
        }
    }
}
