package org.apache.flink.agents.api.agents;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.agents.api.resource.ResourceType;

/** A stand-in: resources, and no actions. */
public class Agent {
    private final Map<ResourceType, Map<String, Object>> resources = new HashMap<>();

    public Map<ResourceType, Map<String, Object>> getResources() {
        return resources;
    }

    public Agent addResource(String name, ResourceType type, Object resource) {
        if (resources.computeIfAbsent(type, any -> new HashMap<>()).putIfAbsent(name, resource) != null) {
            throw new IllegalArgumentException(name + " is taken");
        }
        return this;
    }
}
