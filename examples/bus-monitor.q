// The requirements of bus-monitor.puml in words: gnomon check examples/bus-monitor.puml examples/bus-monitor.q

no_false_alarm: record.anyFailure precedes monitor.BusError
quiet_while_sound: never monitor.BusError before s1.Failed || s2.Failed
detected: whenever s1.Failed then monitor.BusError || s1.Sending within 105ms
not_in_four_cycles: expect fails whenever s1.Failed then monitor.BusError || s1.Sending within 100ms
alarm_is_steady: whenever becomes(monitor.BusError) then monitor.BusError holds for at least 50ms
cycle: monitor.Counting at most every 25ms
bus_load: sent(s1, monitor.sample) at most every 5ms
first_sample: eventually received(monitor.sample) || record.anyFailure within 20ms
transport: latency(sent(monitor.sample), received(monitor.sample))
