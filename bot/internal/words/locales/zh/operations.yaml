backup.failing: "我无法备份数据库（其中保存着基线、静音和关注）。原因：{{.error}}"
secret.unreadable: "我无法读取一个密钥（{{.error}}）。在其文件恢复之前，需要它的告警或集群无法使用。"
