package org.apache.flink.agents.api.chat.model.routing;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;

public final class RoutingCandidate implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final String description;

    public RoutingCandidate(String name) {
        this(name, null);
    }

    public RoutingCandidate(String name, String description) {
        Checks.require(Checks.isText(name), "a candidate needs a name");
        this.name = name;
        this.description = Objects.toString(description, "");
    }

    public String getName() {
        return name;
    }

    public String getDescription() {
        return description;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof RoutingCandidate && parts().equals(((RoutingCandidate) other).parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    private List<String> parts() {
        return List.of(name, description);
    }
}
