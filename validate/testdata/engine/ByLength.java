package com.acme;

import java.util.Map;
import org.apache.flink.agents.api.chat.model.routing.*;

/** A sound executor. */
public class ByLength implements CustomRoutingExecutor {
    public ByLength(Map<String, Object> args) {}

    @Override
    public RoutingDecision route(RoutingStrategy strategy, RoutingContext context) {
        return RoutingDecision.abstain();
    }
}
