package org.apache.flink.agents.api.chat.messages;

public final class ImageBlock extends MediaBlock {
    public ImageBlock(
            String mediaType, MediaSource source, String name, Long sizeBytes, String sha256) {
        super(mediaType, source, name, sizeBytes, sha256);
    }

    public static ImageBlock fromBytes(String mediaType, byte[] data) {
        return new ImageBlock(mediaType, Base64Source.encoding(data), null, null, null);
    }

    public static ImageBlock fromBase64(String mediaType, String data) {
        return new ImageBlock(mediaType, new Base64Source(data), null, null, null);
    }

    public static ImageBlock fromUrl(String mediaType, String url) {
        return new ImageBlock(mediaType, new UrlSource(url), null, null, null);
    }

    @Override
    public String getType() {
        return "image";
    }
}
