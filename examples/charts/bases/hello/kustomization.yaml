configMapGenerator:
  - name: hello
    literals:
      - greeting=Hello
