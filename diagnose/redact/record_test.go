package redact

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

// All people, numbers and messages in this file are made up.

func TestExceptionsLoseTheirRecords(t *testing.T) {
	for text, want := range map[string]string{
		`Failed to deserialize JSON '{"name":"Ann O'Hara","age":41}'.`:      `Failed to deserialize JSON '***'.`,
		`NumberFormatException: For input string: "ann.b.hara"`:             `NumberFormatException: For input string: "***"`,
		`at [Source: (String)"{"name":"Ann"}"; line: 1, column: 9]`:         `at [***, column: 9]`,
		`cannot read {"name": "Ann", "address": {"street": "Elm"}} at all`:  `cannot read {***} at all`,
		`cannot read {"name": "Ann", "street": "El`:                         `cannot read {***`,
		`bad Order{id=7, name='Ann'}`:                                       `bad Order{***}`,
		`bad Order(7,Ann Hara)`:                                             `bad Order(***)`,
		`bad Name(Ann)`:                                                     `bad Name(***)`,
		`cannot write +I[7, Ann, Elm Street] to orders`:                     `cannot write +I[***] to orders`,
		`cannot write (7,Ann)`:                                              `cannot write (***)`,
		`ConsumerRecord(topic = orders, offset = 5, key = a, value = Ann)`:  `ConsumerRecord(topic = orders, offset = 5, ***)`,
		`Duplicate entry 'Ann' for key 'users.name'`:                        `Duplicate entry '***' for key 'users.name'`,
		`constraint "users_pk" Detail: Key (name)=(Ann) exists`:             `constraint "users_pk" Detail: Key (name)=(***) exists`,
		`INSERT INTO users VALUES ('Ann', 7) was aborted`:                   `INSERT INTO users VALUES (***) was aborted`,
		`Bad row: 7;Ann;Elm Street`:                                         `Bad row: ***`,
		`cannot parse '"7","Ann"' here`:                                     `cannot parse '***' here`,
		`got <user><name>Ann</name></user> instead`:                         `got *** instead`,
		`No enum constant com.acme.Tier.Ann`:                                `No enum constant com.acme.Tier.***`,
		`NoSuchElementException: key not found: Ann Hara`:                   `NoSuchElementException: key not found: ***`,
		`refused name=Ann topic=orders sink.mode=upsert`:                    `refused name=*** topic=orders sink.mode=upsert`,
		`ValueError: invalid literal: b'Ann'`:                               `ValueError: invalid literal: b'***'`,
		`Access denied for user 'ann'@'10.1.2.3'`:                           `Access denied for user '***'@'10.1.2.3'`,
		`Invalid format: "Ann" is malformed`:                                `Invalid format: "***" is malformed`,
		`Cannot parse line 4: Ann,Elm Street`:                               `Cannot parse line 4: ***`,
		`解析数据失败：张三,北京`:                                                      `解析数据失败：***`,
		`用户“张三”不存在`:                                                         `用户“***”不存在`,
		`no mailbox ann.hara+x@mail.example.com, nor ann%40example.com`:     `no mailbox ***, nor ***`,
		`card 4111 1111 1111 1111 or 4111-1111-1111-1111 was refused`:       `card *** or *** was refused`,
		`user_13800138000, 078-05-1120, (555) 123-4567 and 555.123.4567`:    `user_***, ***, (*** and ***`,
		`at offset 4207262123 card 4111111111111111`:                        `at offset 4207262123 card ***`,
		`signed with wJalrXUtnF3MI/K7MdENG/bPxRfiCYz8Qm2LkT0a`:              `signed with ***`,
		`no driver for Map(user -> app, password -> swordfish), it is said`: `no driver for Map(***), it is said`,
	} {
		assert.Equal(t, want, Redacted.Exception(text))
	}
}

func TestExceptionsKeepWhatADiagnosisNeeds(t *testing.T) {
	for _, text := range []string{
		"java.lang.OutOfMemoryError: Direct buffer memory. Raise 'taskmanager.memory.task.off-heap.size' or 'sink.parallelism'.",
		`Cannot invoke "String.length()" because "this.name" is null`,
		"Table 'shop.orders' doesn't exist, and the job's `hive`.`shop`.`orders` can't be read",
		"Column 'currency' is NOT NULL; set 'table.exec.sink.not-null-enforcer'",
		"Could not find any factory for identifier 'kafka' that implements 'org.apache.flink.table.factories.Factory'",
		"Not authorized to access topics: [orders, refunds]",
		"Expiring 12 record(s) for orders-3:120001 ms has passed",
		"No reset policy for partitions: {orders-3=98765432101, orders-4=5}",
		"The request is 2147483648 bytes, more than 1073741824, the limit of max.request.size",
		"Connection to db.internal/10.20.130.140:5432 refused at 2026-01-02 15:04:05.123456789",
		"No answer from [kafka-1:9092, kafka-2:9092] (after 3 tries, giving up)",
		"Heartbeat of TaskManager with id 10.20.130.140:41234-123456 timed out",
		"pekko.tcp://flink@jm.example.com:6123/user/rpc/dispatcher is gone",
		"Login failed for flink/tm1.example.com@EXAMPLE.COM",
		"Container [pid=4711,containerID=container_1700000000000_0001_01_000003] uses 4.1 GB of 4 GB",
		"Job 00000000123456789abcdef012345678 cannot read s3://lake/checkpoints/chk-7/_metadata (No such file or directory)",
		"Slow down (Service: S3; Status Code: 503; Error Code: SlowDown)",
		"Elasticsearch exception [type=es_rejected_execution_exception, reason=queue is full]",
		"KafkaProducer{transactionalId='orders-0-1', inTransaction=true} was fenced",
		"Cannot cast VARCHAR(2147483647) in Calc[2] of KeyedCoProcessOperatorWithWatermarkDelay",
		"ModuleNotFoundError: No module named 'pandas'",
		"Failed to write data: java.io.IOException: Broken pipe",
		"The first event 'bin.000012' at 1234567890 is gone, or the token (DELEGATION token 12 for app) has expired",
		"Lost remote task manager 'tm-3/10.0.0.4:40123 [ 10.0.0.4:39001-ab12cd ] '",
		"Out of direct memory (used: 2130706432, max: 2147483648)",
		"NoSuchMethodError: 'java.lang.Object com.acme.Mapper.read(byte[], int)'",
		"Ask timed out on [Actor[pekko.tcp://flink@tm:6122/user/rpc/taskmanager_0]] after [10000 ms]",
		"Primary key [order_id] is too large; set the 'max_allowed_packet' variable",
		"host [http://es-1:9200], status [HTTP/1.1 429 Too Many Requests]",
		"Checkpoint was declined (task is closing)",
	} {
		assert.Equal(t, text, Redacted.Exception(text))
	}
}

func TestLevels(t *testing.T) {
	const text = "com.acme.Bad$Order: 'Ann' at db?password=swordfish"
	for level, want := range map[Level]string{
		"":    "com.acme.Bad$Order: '***' at db?password=***",
		Full:  "com.acme.Bad$Order: 'Ann' at db?password=***",
		Class: "com.acme.Bad$Order",
	} {
		assert.Equal(t, want, level.Exception(text))
	}
	assert.Empty(t, Class.Exception("Ann Hara: no such customer"))
	assert.Equal(t, "a.Bad: …", Full.Exception("a.Bad: "+strings.Repeat("x", 5000)))
	assert.ErrorContains(t, new(Level).UnmarshalText([]byte("some")), "write redacted, full or class")
}

func TestPlansLoseOnlyPersonalLiterals(t *testing.T) {
	const plan = "Calc(select=[CAST(id AS VARCHAR(2147483647)), 'EUR' AS unit], " +
		"where=[(mail = 'a@example.com' OR card = 4111111111111111)])"
	want := strings.NewReplacer("a@example.com", Hidden, "4111111111111111", Hidden).Replace(plan)
	assert.Equal(t, want, Redacted.Plan(plan))
	assert.Equal(t, plan, Full.Plan(plan))
	for _, text := range []string{
		"Window(TumblingEventTimeWindows(604800000), ProcessingTimeTrigger)",
		"IntervalJoin(windowBounds=[leftLowerBound=-604800000], where=[(a >= (b - 604800000:INTERVAL DAY))])",
	} {
		assert.Equal(t, text, Redacted.Plan(text))
	}
}

func FuzzException(f *testing.F) {
	for _, text := range []string{`a '{"b":[1,"\`, "(\n[", "x=“", "密码", "1) 2.3.", "<a>b</a", "{a:", "pwd=[", "-u", `{"type":"`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, got := range []string{Redacted.Exception(text), Redacted.Plan(text)} {
			assert.True(t, utf8.ValidString(got) || !utf8.ValidString(text))
		}
	})
}
