image:
  tag: "1.4.2"
