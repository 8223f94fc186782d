package org.apache.flink.agents.api.chat.messages;

import java.util.Arrays;
import java.util.List;

public final class UrlSource extends MediaSource {
    private final String url;

    public UrlSource(String url) {
        this.url = filled(url, "the URL");
    }

    public String getUrl() {
        return url;
    }

    @Override
    public String getType() {
        return "url";
    }

    @Override
    List<Object> parts() {
        return Arrays.asList(url);
    }
}
