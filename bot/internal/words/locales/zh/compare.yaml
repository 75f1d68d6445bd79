help.compare: "把作业的当前部署与上一次对比：每条记录的耗时、吞吐、检查点和状态。"
deploys.none: "巡检没有测量过 {{.job}} 更早的部署，或其样本已不再保留，因此无从对比。"
deploys.observing: "巡检对 {{.job}} 的这次部署观察得还太少，我将观察 {{.window}}。"
