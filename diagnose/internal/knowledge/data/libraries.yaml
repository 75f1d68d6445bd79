# The JVM, Flink, and libraries that jobs commonly call. library.go explains the fields.

- id: library/jvm
  packages: [java., javax., jdk., sun., com.sun., scala., kotlin.]
  example:
    frames: [java.util.HashMap.put]

- id: library/common
  packages: [org.apache., akka., org.slf4j., ch.qos., org.objenesis., org.codehaus., com.twitter.chill., com.google.,
    io.netty., io.grpc., okhttp3., okio.]
  example:
    frames: [org.apache.commons.lang3.StringUtils.split]

- id: library/clients
  packages: [io.lettuce., redis.clients., com.starrocks., com.mongodb., com.datastax., org.elasticsearch., co.elastic.,
    org.opensearch., com.amazonaws., software.amazon.]
  example:
    frames: [redis.clients.jedis.Jedis.get]

- id: library/native-io
  activity: native-wait
  frames: [sun.nio.ch., java.net., sun.nio.fs., java.io.FileInputStream., java.io.FileOutputStream.,
    java.io.RandomAccessFile., java.io.FileDescriptor., io.netty.channel.epoll.]
  example:
    frames: [sun.nio.ch.Net.poll]

- id: library/parking
  activity: wait
  frames: [java.lang.Object.wait, jdk.internal.misc.Unsafe.park, sun.misc.Unsafe.park]
  example:
    frames: [jdk.internal.misc.Unsafe.park]

- id: library/sleep
  activity: wait
  frames: [java.lang.Thread.sleep, java.util.concurrent.TimeUnit.sleep]
  fixes:
    - id: advice.remove-sleep
      for: code/blocking-call
      action:
        en: Remove the sleep at {{.place}}. If it waits for another system, use Async I/O.
        zh: 去掉 {{.place}} 的 sleep。如果是在等外部系统，请改用 Async I/O。
      risk:
        en: If it is a rate limit or a retry's back-off, the system that you call may be overloaded.
        zh: 如果它用于限流或重试退避，被它保护的系统将承受全部压力。
  example:
    frames: [java.util.concurrent.TimeUnit.sleep, java.lang.Thread.sleep]

- id: library/locks
  activity: lock
  frames: [locks.ReentrantLock.lock, locks.ReentrantReadWriteLock$]
  example:
    frames: [java.util.concurrent.locks.ReentrantLock.lock]

- id: library/rocksdb
  activity: rocksdb
  packages: [org.rocksdb., org.forstdb.]
  frames: [org.rocksdb., org.forstdb.]
  example:
    frames: [org.rocksdb.RocksDB.get]

- id: library/flink-serializers
  activity: serialization
  frames: [StreamElementSerializer., PojoSerializer.]
  fixes:
    - id: advice.smaller-records
      for: code/serialization
      action:
        en: "Make the records smaller: drop unused fields before this step."
        zh: 减小单条数据：在这一步之前去掉用不到的字段。
  example:
    frames: [org.apache.flink.api.java.typeutils.runtime.PojoSerializer.serialize]

- id: library/kryo
  name: Kryo
  activity: serialization
  packages: [com.esotericsoftware.]
  frames: [com.esotericsoftware., .KryoSerializer.]
  fixes:
    - id: advice.no-kryo
      for: code/serialization
      action:
        en: >-
          Make the record type a POJO, or give it type information, so that Flink does not fall back to Kryo. This
          setting makes the job name each such type at start-up.
        zh: 把数据类型改成 POJO 或显式提供类型信息，避免 Flink 回退到 Kryo。下面的配置会让作业在启动时报出这些类型。
      risk:
        en: State written with Kryo does not restore under another serializer.
        zh: 用 Kryo 写入的状态无法用其他序列化器恢复。
      set:
        pipeline.generic-types: false
  example:
    frames:
      - org.apache.flink.api.java.typeutils.runtime.kryo.KryoSerializer.copy
      - com.esotericsoftware.kryo.Kryo.copy

- id: library/jackson
  name: Jackson
  activity: serialization
  packages: [com.fasterxml.]
  frames: [jackson.databind.]
  fixes: [{use: advice.parse-once, for: code/serialization}]
  example:
    frames: [com.fasterxml.jackson.databind.ObjectMapper.readValue]

- id: library/fastjson
  name: Fastjson
  activity: serialization
  packages: [com.alibaba.fastjson]
  frames: [com.alibaba.fastjson]
  fixes: [{use: advice.parse-once, for: code/serialization}]
  example:
    frames: [com.alibaba.fastjson2.JSON.parseObject]

- id: library/gson
  name: Gson
  activity: serialization
  frames: [com.google.gson.]
  fixes: [{use: advice.parse-once, for: code/serialization}]
  example:
    frames: [com.google.gson.Gson.fromJson]

- id: library/java-serialization
  name: Java
  activity: serialization
  frames: [java.io.ObjectOutputStream., java.io.ObjectInputStream.]
  fixes: [{use: advice.parse-once, for: code/serialization}]
  example:
    frames: [java.io.ObjectOutputStream.writeObject]
