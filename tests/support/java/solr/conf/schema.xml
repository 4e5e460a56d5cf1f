<schema name="documents" version="1.7">
  <fieldType name="string" class="solr.StrField"/>
  <fieldType name="long" class="solr.LongPointField"/>
  <fieldType name="words" class="solr.TextField">
    <analyzer>
      <tokenizer name="standard"/>
      <filter name="lowercase"/>
    </analyzer>
  </fieldType>
  <field name="id" type="string" required="true"/>
  <field name="title" type="words"/>
  <field name="weight" type="long"/>
  <uniqueKey>id</uniqueKey>
</schema>
