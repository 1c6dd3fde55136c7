<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE params SYSTEM "params.dtd" [
<!ENTITY default-surfaces SYSTEM "surfaces.xml">
]>
<params name="Stadium" type="param">
  <section name="Surfaces">&default-surfaces;</section>
  <section name="Main Track">
    <attnum name="width" unit="m" val="12"/>
    <section name="Track Segments">
      <section name="home">
        <attstr name="type" val="str"/>
        <attnum name="lg" unit="m" val="152.4"/>
      </section>
      <section name="far bend">
        <attstr name="type" val="rgt"/>
        <attnum name="radius" unit="m" val="50"/>
        <attnum name="arc" unit="deg" val="180"/>
      </section>
      <section name="back">
        <attstr name="type" val="str"/>
        <attnum name="lg" unit="ft" val="500"/>
      </section>
      <section name="near bend">
        <attstr name="type" val="rgt"/>
        <attnum name="radius" val="50"/>
        <attnum name="arc" unit="deg" val="180"/>
      </section>
    </section>
  </section>
</params>
