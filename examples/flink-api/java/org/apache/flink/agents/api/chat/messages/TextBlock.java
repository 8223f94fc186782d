package org.apache.flink.agents.api.chat.messages;

import java.util.Arrays;
import java.util.List;

public final class TextBlock extends DataContentBlock {
    private final String text;

    public TextBlock(String text) {
        require(text != null, "the text is null");
        this.text = text;
    }

    public static TextBlock of(String text) {
        return new TextBlock(text);
    }

    public String getText() {
        return text;
    }

    @Override
    public String getType() {
        return "text";
    }

    @Override
    public String toString() {
        return text;
    }

    @Override
    List<Object> parts() {
        return Arrays.asList(text);
    }
}
