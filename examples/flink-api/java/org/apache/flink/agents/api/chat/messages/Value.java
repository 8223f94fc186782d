package org.apache.flink.agents.api.chat.messages;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Not in Flink: it gives the message classes their equality, and their checks. */
abstract class Value {
    abstract List<Object> parts();

    @Override
    public boolean equals(Object other) {
        return other != null && other.getClass() == getClass() && parts().equals(((Value) other).parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    static String filled(String text, String what) {
        require(text != null && !text.isEmpty(), what + " is missing");
        return text;
    }

    static Map<String, Object> orEmpty(Map<String, Object> map) {
        return map != null ? map : new HashMap<>();
    }

    static <T> Stream<T> only(Class<T> type, List<?> blocks) {
        return blocks.stream().filter(type::isInstance).map(type::cast);
    }

    static String textOf(List<?> blocks) {
        return only(TextBlock.class, blocks).map(TextBlock::getText).reduce("", String::concat);
    }
}
