package org.apache.flink.agents.api.chat.messages;

public final class VideoBlock extends MediaBlock {
    public VideoBlock(
            String mediaType, MediaSource source, String name, Long sizeBytes, String sha256) {
        super(mediaType, source, name, sizeBytes, sha256);
    }

    public static VideoBlock fromBytes(String mediaType, byte[] data) {
        return new VideoBlock(mediaType, Base64Source.encoding(data), null, null, null);
    }

    public static VideoBlock fromBase64(String mediaType, String data) {
        return new VideoBlock(mediaType, new Base64Source(data), null, null, null);
    }

    public static VideoBlock fromUrl(String mediaType, String url) {
        return new VideoBlock(mediaType, new UrlSource(url), null, null, null);
    }

    @Override
    public String getType() {
        return "video";
    }
}
