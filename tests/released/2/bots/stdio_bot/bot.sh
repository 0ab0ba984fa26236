# Reads turns from standard input. Never edit it: it must go on working.
while read -r turn; do
  echo 0
done
