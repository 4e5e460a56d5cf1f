<Configuration>
  <Appenders>
    <File name="file" fileName="solr.log">
      <PatternLayout pattern="%d{yyyy-MM-dd HH:mm:ss.SSS}{UTC} %-5p (%t) [c:%X{collection} s:%X{shard} r:%X{replica} x:%X{core} t:%X{trace_id}] %c{1.} %m%n"/>
    </File>
  </Appenders>
  <Loggers>
    <Root level="${sys:solr.log.level}">
      <AppenderRef ref="file"/>
    </Root>
  </Loggers>
</Configuration>
