#!/bin/sh
# A meter that counts up, at a rate that changes every 500 readings.
awk 'BEGIN { for (i = 0; i < 2000; i++) print total += 3 + int(i / 500) * 2 }'
