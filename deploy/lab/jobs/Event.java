package flinkbp.lab;

/** The record that most jobs carry. */
public class Event {
    public long key;
    public long sequence;
    /** Sets how many records fit in the network buffers, and so how long a barrier queues. */
    public byte[] payload;
}
