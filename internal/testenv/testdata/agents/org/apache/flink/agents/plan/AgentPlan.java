package org.apache.flink.agents.plan;

import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.agents.api.agents.Agent;
import org.apache.flink.agents.api.resource.ResourceDescriptor;

/** A stand-in that writes 0.4's JSON, with its keys in no fixed order. */
public class AgentPlan implements Serializable {
    private final transient Map<String, Object> json;

    public AgentPlan(Agent agent, String name) {
        Map<String, Object> providers = new HashMap<>();
        agent.getResources().forEach((type, resources) -> {
            Map<String, Object> byName = new HashMap<>();
            resources.forEach((resourceName, resource) -> byName.put(resourceName, Map.of(
                    "name", resourceName,
                    "type", type.getValue(),
                    "descriptor", describe(resourceName, resource),
                    "__resource_provider_type__", "JavaResourceProvider")));
            providers.put(type.getValue(), byName);
        });
        json = Map.of(
                "agent_name", name,
                "actions", Map.of(),
                "resource_providers", providers,
                "config", Map.of("conf_data", Map.of()));
    }

    private static Map<String, Object> describe(String name, Object resource) {
        if (resource instanceof Agent) {
            resource = new ResourceDescriptor(
                    "org.apache.flink.agents.runtime.subagent.InternalSubagentSetup",
                    Map.of("plan", new AgentPlan((Agent) resource, name)));
        }
        ResourceDescriptor descriptor = (ResourceDescriptor) resource;
        return Map.of(
                "language", "java",
                "target_module", "",
                "target_clazz", descriptor.getClazz(),
                "arguments", descriptor.getInitialArguments());
    }

    @JsonValue
    public Map<String, Object> json() {
        return json;
    }
}
