package org.apache.flink.agents.api.resource;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

public class ResourceDescriptor {
    private final String module;
    private final String clazz;
    private final Map<String, Object> initialArguments;

    public ResourceDescriptor(String clazz, Map<String, Object> arguments) {
        this("", clazz, arguments);
    }

    public ResourceDescriptor(String module, String clazz, Map<String, Object> arguments) {
        this.module = module;
        this.clazz = clazz;
        this.initialArguments = arguments;
    }

    public String getLanguage() {
        return "java";
    }

    public String getModule() {
        return module;
    }

    public String getClazz() {
        return clazz;
    }

    public Map<String, Object> getInitialArguments() {
        return initialArguments;
    }

    public <T> T getArgument(String name) {
        return getArgument(name, null);
    }

    @SuppressWarnings("unchecked")
    public <T> T getArgument(String name, T otherwise) {
        return Optional.ofNullable((T) initialArguments.get(name)).orElse(otherwise);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ResourceDescriptor && parts().equals(((ResourceDescriptor) other).parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    private List<Object> parts() {
        return Arrays.asList(getLanguage(), module, clazz, initialArguments);
    }

    public static class Builder {
        private final ResourceDescriptor built;

        public Builder(String clazz) {
            built = new ResourceDescriptor(clazz, new HashMap<>());
        }

        public static Builder newBuilder(String clazz) {
            return new Builder(clazz);
        }

        public Builder addInitialArgument(String name, Object value) {
            built.initialArguments.put(name, value);
            return this;
        }

        public ResourceDescriptor build() {
            return built;
        }
    }
}
