cli.saved:
  one: "Saved the report and 1 picture in {{.dir}}."
  other: "Saved the report and {{.count}} pictures in {{.dir}}."
