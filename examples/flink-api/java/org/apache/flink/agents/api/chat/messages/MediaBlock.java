package org.apache.flink.agents.api.chat.messages;

import java.util.Arrays;
import java.util.List;

public abstract class MediaBlock extends DataContentBlock {
    private final String mediaType;
    private final MediaSource source;
    private final String name;
    private final Long sizeBytes;
    private final String sha256;

    MediaBlock(String mediaType, MediaSource source, String name, Long sizeBytes, String sha256) {
        require(source != null, "the source is missing");
        this.mediaType = filled(mediaType, "the media type");
        this.source = source;
        this.name = name;
        this.sizeBytes = sizeBytes;
        this.sha256 = sha256;
    }

    public String getMediaType() {
        return mediaType;
    }

    public MediaSource getSource() {
        return source;
    }

    public String getName() {
        return name;
    }

    public Long getSizeBytes() {
        return sizeBytes;
    }

    public String getSha256() {
        return sha256;
    }

    @Override
    List<Object> parts() {
        return Arrays.asList(mediaType, source, name, sizeBytes, sha256);
    }
}
