package redact_test

import (
	"strings"
	"testing"

	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// The texts below are synthetic, in the wording of the libraries they name.
// What stands between « and » must be hidden.

var librarySecrets = []string{
	`java.lang.IllegalStateException: bad environment: DB_PASSWORD_PROD=«Wint3rFell» DB_HOST=pg`,
	`java.lang.IllegalArgumentException: secretKeyBase64=«c2VjcmV0a2V5» is not 32 bytes`,
	`ValidationException: 'properties.ssl.keystore.key' = '«MIIEvQIBADAN»'`,
	`SAXParseException: near <password>«tr0ub4dor»</password>`,
	`IOException: GET /login?next=user%3Dbob%26password%3D«opensesame»%26x%3D1 failed`,
	`SQLServerException: jdbc:sqlserver://db:1433;user=sa;password={«abc»;«tailpart»};encrypt=true`,
	`AmazonS3Exception: The AWS Access Key Id «AKIA` + `IOSFODNN7EXAMPLE» does not exist`,
	`IOException: rejected «ghp_` + `16C7e42F292c6912E7710c838347Ae178B4a»`,
	`IOException: Incorrect API key provided: «sk-proj-` + `Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4z»`,
	`StripeException: Invalid key «sk_live_` + `4eC39HqLyjWDarjtT1zdp7dc»`,
	`SQLException: No suitable driver found for jdbc:oracle:thin:scott/«t1gerLily»@//db:1521/ORCL`,
	`MongoTimeoutException: mongodb+srv://app:«p@ssW0rd9»@cluster0.example.net/db timed out`,
	`RedisConnectionException: Unable to connect to redis://:«r3disPass»@cache:6379/0`,
	`KafkaException: sasl.jaas.config=PlainLoginModule required username="svc" password="«kafka pass 1»";`,
	`IOException: 401 for headers {Authorization=[Basic «c3ZjOmh1bnRlcjI=»], Accept=[*/*]}`,
	`IOException: request had header X-Api-Key: «9f8e7d6c5b4a»`,
	`StorageException: https://a.blob.core.windows.net/c?sv=2022-11-02&sp=rw&sig=«Zx8%2BqLmN0pQ»`,
	`StorageException: DefaultEndpointsProtocol=https;AccountName=a;AccountKey=«Eby8vdM02xNOcqFl»==;`,
	`IllegalArgumentException: fs.azure.account.key.acme.dfs.core.windows.net=«Eby8vdM02xNOcqFl»`,
	`IOException: Cannot run program: mysql -h db -u root -p«R00tpw» orders`,
	`IOException: redis-cli -h cache -a «r3disPw» ping, then beeline -n hive -p «h1vePw»`,
	`IOException: beeline -u jdbc:hive2://h/db;trustStorePassword=«9xK2q» -n etl -p «h1vePw»`,
	`IOException: curl -u admin:«adm1nPw» http://es:9200 exited with 22`,
	`ProgramInvocationException: args [--db-password, «argPw77», --topic, orders]`,
	`SQLSyntaxErrorException: CREATE USER app IDENTIFIED BY '«idPw55»' failed`,
	`IOException: body was {\"client_secret\":\"«Q8x~abcDEF»\",\"grant_type\":\"client_credentials\"}`,
	`ConfigException: basic.auth.user.info=SRKEY:«srSecret99»`,
	`IOException: POST https://oapi.dingtalk.com/robot/send?access_token=«3fa85f64aa»`,
	`IOException: POST https://hooks.slack.com/services/T0000/B0000/«XXyyZZ11aaBBccDD22eeFFgg» gave 404`,
	`IOException: Cookie: JSESSIONID=«5F3A9C1B7E»; theme=dark`,
	`IllegalStateException: 数据库密码：«mima2026»`,
	`IllegalStateException: DbConfig(host=pg, user=app, pwd=«lombokPw», pool=8)`,
	`OSSException: accessKeySecret: «h7Gk2LmQ9pXz»`,
}

var libraryRecords = []string{
	`PSQLException: ERROR: duplicate key value violates unique constraint "pk" Detail: Key (name)=(«Ada Byron») already exists.`,
	`PSQLException: ERROR: null value in column "age" violates not-null constraint Detail: Failing row contains (7, «Ada Byron», null).`,
	`BatchUpdateException: Batch entry 0 INSERT INTO users(id, name) VALUES (7, '«Ada Byron»') was aborted: ERROR: deadlock detected`,
	`PSQLException: ERROR: invalid input syntax for type integer: "«Byron»"`,
	`SQLIntegrityConstraintViolationException: Duplicate entry '«ada_byron»' for key 'users.PRIMARY'`,
	`SQLException: Incorrect string value: '«Byron»' for column 'name' at row 1`,
	`MysqlDataTruncation: Data truncation: Incorrect datetime value: '«1815-12-10»' for column 'born' at row 1`,
	`SQLServerException: Cannot insert duplicate key in object 'dbo.users'. The duplicate key value is («Ada Byron»).`,
	`SQLServerException: String or binary data would be truncated in table 'db.dbo.u', column 'n'. Truncated value: '«Byron»'.`,
	`JsonParseException: Unrecognized token '«Byron»': was expecting (JSON String, Number) at [Source: (String)"«Byron» «Ada»"; line: 1]`,
	"InvalidFormatException: Cannot deserialize value of type `int` from String \"«Byron»\": not a valid `int` value",
	`JsonEOFException: Unexpected end-of-input at [Source: (byte[])"{"name":"«Ada»","city":"«Leeds»"; line: 1, column: 30]`,
	`UnresolvedUnionException: Not in union ["null","long"]: «Byron» (field=age)`,
	`AvroTypeException: value «Byron» (a java.lang.String) is not a long at User.age`,
	`AvroRuntimeException: Unknown datum type com.acme.User: User(name=«Ada», city=«Leeds»)`,
	`java.lang.NumberFormatException: For input string: "«Byron»"`,
	`DateTimeParseException: Text '«10 Dec 1815»' could not be parsed at index 0`,
	`java.text.ParseException: Unparseable date: "«1815-12-10»"`,
	`java.lang.IllegalArgumentException: No enum constant com.acme.Tier.«Byron»`,
	`IOException: Failed to deserialize consumer record ConsumerRecord(topic = t, offset = 5, key = «ada_b», value = «Byron»).`,
	`FlinkKafkaException: Failed to send ProducerRecord(topic=t, partition=null, key=«ada_b», value=«Ada Byron», timestamp=null)`,
	`java.io.IOException: Failed to deserialize JSON '{"name":"«Ada»","mail":"«ada@example.com»","card":"«4111111111111111»"}'.`,
	`java.io.IOException: Failed to deserialize CSV row '7,«Ada Byron»,«Leeds»'.`,
	`java.io.IOException: Corrupt Debezium JSON message '{"before":null,"after":{"name":"«Ada»"}}'.`,
	`java.lang.RuntimeException: Could not extract key from («ada_b»,«Leeds»,3)`,
	`java.lang.RuntimeException: Failed to write +I[7, «Ada Byron», «Leeds»]`,
	`ParseException: Line could not be parsed: '7|«Ada Byron»|«Leeds»'`,
	`IllegalStateException: Duplicate key «ada_b» (attempted merging values «Leeds» and «York»)`,
	`ElasticsearchException: failed to parse field [age] of type [long] in document with id '«ada_b»'. Preview of field's value: '«Byron»'`,
	`IllegalArgumentException: bad customer <«ada@example.com»>, card «4111 1111 1111 1111», phone «+44 20 7946 0958»`,
	`IllegalStateException: Customer [«Ada Byron»] not found, nor any account («ada_b»)`,
	`VersionConflictEngineException: [«ada_b»]: version conflict, document already exists`,
	`SQLException: ORA-01722: unable to convert string value containing 'B' to a number: «Byron»`,
	`NoSuchElementException: key not found: «ada_b»`,
	`scala.MatchError: Customer(«Ada»,«Leeds») (of class com.acme.Customer)`,
}

var neededWhole = []string{
	`org.apache.flink.util.FlinkRuntimeException: Exceeded checkpoint tolerable failure threshold.`,
	`java.lang.OutOfMemoryError: Direct buffer memory. Increase 'taskmanager.memory.task.off-heap.size'`,
	`TimeoutException: Heartbeat of TaskManager with id container_e05_1700000000000_0042_01_000003(host-3:8041) timed out.`,
	`TimeoutException: Expiring 12 record(s) for orders-3:120001 ms has passed since batch creation`,
	`RecordTooLargeException: The message is 2097152 bytes when serialized which is larger than 1048576`,
	`RemoteTransportException: Connection unexpectedly closed by remote task manager '10.2.3.4/10.2.3.4:41233'.`,
	`IOException: Insufficient number of network buffers: required 512, but only 12 available.`,
	`PSQLException: ERROR: relation "public.orders" does not exist`,
	`SQLSyntaxErrorException: Unknown column 'amount' in 'field list'`,
	`TopicAuthorizationException: Not authorized to access topics: [orders]`,
	`java.lang.NoSuchMethodError: 'void com.acme.Util.check(boolean, java.lang.String)'`,
	`NullPointerException: Cannot invoke "String.length()" because "name" is null`,
	`FileNotFoundException: s3://bucket/ckpt/5f3a9c1b7e5f3a9c1b7e5f3a9c1b7e00/chk-1042/_metadata`,
	`IOException: Could not perform checkpoint 1042 for operator Window(TumblingEventTimeWindows(60000)) -> Sink: out (3/8)#2.`,
	`OffsetOutOfRangeException: Offsets out of range with no configured reset policy for partitions: {orders-3=1234567}`,
	`IOException: Size of the state is larger than the maximum permitted memory-backed state. Size=6291456, maxSize=5242880.`,
	`ValidationException: Could not find any factory for identifier 'kafka' that implements 'org.apache.flink.table.factories.Factory'`,
	`AmazonS3Exception: Please reduce your request rate. (Service: Amazon S3; Status Code: 503; Error Code: SlowDown)`,
	`FlinkException: Pod orders-taskmanager-1-3 terminated, container termination statuses: [main(exitCode=137, reason=OOMKilled)]`,
	`TableException: Column 'user_id' is NOT NULL, however, a null value is being written into it.`,
}

func TestWhatLibrariesQuoteIsHidden(t *testing.T) {
	for level, texts := range map[redact.Level][]string{redact.Full: librarySecrets, redact.Redacted: libraryRecords} {
		for _, marked := range texts {
			got := level.Exception(strings.NewReplacer("«", "", "»", "").Replace(marked))
			for _, part := range strings.Split(marked, "«")[1:] {
				if private, _, _ := strings.Cut(part, "»"); strings.Contains(got, private) {
					t.Errorf("%s: %q is left in %s", level, private, got)
				}
			}
		}
	}
}

func TestWhatADiagnosisNeedsStaysWhole(t *testing.T) {
	for _, text := range neededWhole {
		if got := redact.Redacted.Exception(text); got != text {
			t.Errorf("got  %s\nwant %s", got, text)
		}
	}
}
