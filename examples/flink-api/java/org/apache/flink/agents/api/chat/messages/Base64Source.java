package org.apache.flink.agents.api.chat.messages;

import java.util.Arrays;
import java.util.Base64;
import java.util.List;

public final class Base64Source extends MediaSource {
    private final String data;

    public Base64Source(String data) {
        this.data = filled(data, "the data");
    }

    static Base64Source encoding(byte[] bytes) {
        return new Base64Source(bytes == null ? null : Base64.getEncoder().encodeToString(bytes));
    }

    public String getData() {
        return data;
    }

    @Override
    public Long getSizeBytes() {
        return data.chars().filter(digit -> digit != '=').count() * 6 / Byte.SIZE;
    }

    @Override
    public String getType() {
        return "base64";
    }

    @Override
    List<Object> parts() {
        return Arrays.asList(data);
    }
}
