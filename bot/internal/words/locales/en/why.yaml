help.why: "Say what happened to the job at that time: when, where and why it was slow."
usage.why: "<job> <02:14|02:00-02:40|yesterday 9pm|2h ago>"
why.needs-time: "At what time? Add one after the job, such as 02:14, 02:00-02:40, yesterday 9pm or 2h ago. To see how {{.job}} is now, diagnose it."
why.never-seen: "No sweep has seen this job yet."
