backup.failing: "I cannot back up my database, which holds the baselines, mutes and watches. The reason: {{.error}}"
secret.unreadable: "I cannot read one of my secrets ({{.error}}). Until its file is restored, alerts or clusters that need it do not work."
