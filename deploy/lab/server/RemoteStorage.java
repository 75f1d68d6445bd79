package flinkbp.lab;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataInputStreamWrapper;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FSDataOutputStreamWrapper;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileSystem;

/**
 * Local files behind a narrow link, standing in for an object store. Each stream of
 * remote://up-12-down-1/path writes 12 MiB/s and reads 1 MiB/s. Paths are inside the lab's folder.
 */
public final class RemoteStorage implements FileSystemFactory {
    @Override
    public String getScheme() {
        return "remote";
    }

    @Override
    public FileSystem create(URI uri) {
        String[] link = uri.getAuthority().split("-");
        return new LocalFileSystem() {
            @Override
            public URI getUri() {
                return URI.create("remote://" + uri.getAuthority());
            }

            @Override
            public File pathToFile(Path path) {
                return new File(System.getProperty("java.io.tmpdir"), path.getPath());
            }

            @Override
            public FSDataOutputStream create(Path path, WriteMode mode) throws IOException {
                Link up = new Link(link[1]);
                return new FSDataOutputStreamWrapper(super.create(path, mode)) {
                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        up.carry(length);
                        super.write(bytes, offset, length);
                    }
                };
            }

            @Override
            public FSDataInputStream open(Path path) throws IOException {
                Link down = new Link(link[3]);
                return new FSDataInputStreamWrapper(super.open(path)) {
                    @Override
                    public int read(byte[] bytes, int offset, int length) throws IOException {
                        int read = super.read(bytes, offset, length);
                        down.carry(read);
                        return read;
                    }
                };
            }
        };
    }

    private static final class Link {
        private final double nanosPerByte;
        private long freeAt = System.nanoTime();

        Link(String mebibytesPerSecond) {
            nanosPerByte = 1e9 / (Double.parseDouble(mebibytesPerSecond) * (1 << 20));
        }

        void carry(int bytes) {
            freeAt += (long) (bytes * nanosPerByte);
            LockSupport.parkNanos(freeAt - System.nanoTime());
        }
    }
}
