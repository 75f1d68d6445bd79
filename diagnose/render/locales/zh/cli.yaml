cli.saved: "报告和 {{.count}} 张图表已保存到 {{.dir}}。"
