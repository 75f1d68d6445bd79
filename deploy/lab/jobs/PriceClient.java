package flinkbp.lab;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Asks a slow loopback server of its own about each record. The JVM calls the blocked read RUNNABLE. */
final class PriceClient extends Steps.Timed {
    private transient Socket socket;

    PriceClient(int millis) {
        super(millis);
    }

    @Override
    public Event map(Event event) throws IOException {
        if (socket == null) {
            connect();
        }
        socket.getOutputStream().write(1);
        event.sequence += socket.getInputStream().read();
        return event;
    }

    private void connect() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            socket = new Socket(server.getInetAddress(), server.getLocalPort());
            Socket peer = server.accept();
            new Thread(() -> answer(peer), "price-server").start();
        }
    }

    private void answer(Socket peer) {
        try (peer) {
            while (peer.getInputStream().read() >= 0) {
                Thread.sleep(millis);
                peer.getOutputStream().write(1);
            }
        } catch (IOException | InterruptedException clientGone) {
            // The job has stopped.
        }
    }

    @Override
    public void close() throws IOException {
        if (socket != null) socket.close();
    }
}
