package config

import "github.com/flink-bp/flink-bp/bot/textfile"

const maxFileMiB = 4

func readFile(path string) ([]byte, error) { return textfile.Read(path, maxFileMiB) }
