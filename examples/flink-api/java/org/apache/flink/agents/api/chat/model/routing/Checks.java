package org.apache.flink.agents.api.chat.model.routing;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** Not in Flink: what the routing classes' constructors share. */
final class Checks {
    private Checks() {}

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    static boolean isText(Object value) {
        return value instanceof String && !value.equals("");
    }

    /** As in Flink, the copy has HashMap's order and may hold nulls. */
    static Map<String, Object> frozen(Map<String, Object> map) {
        return Collections.unmodifiableMap(new HashMap<>(map != null ? map : Map.of()));
    }
}
