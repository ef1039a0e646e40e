<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// Nodes share a bus. An arbiter grants it in the order of their requests.
const int N = 3;
typedef int[0, N - 1] id_t;
const int SHORTEST = 2, LONGEST = 4; // The length of a frame.

chan request[id_t], release;
urgent chan grant[id_t];</declaration>
  <template>
    <name>Node</name>
    <parameter>const id_t id</parameter>
    <declaration>clock x;</declaration>
    <location id="id0" x="0" y="0">
      <name x="-50" y="-30">Idle</name>
    </location>
    <location id="id1" x="240" y="0">
      <name x="250" y="-30">Waiting</name>
    </location>
    <location id="id2" x="120" y="160">
      <name x="90" y="180">Sending</name>
      <label kind="invariant" x="70" y="200">x &lt;= LONGEST</label>
    </location>
    <init ref="id0"/>
    <transition>
      <source ref="id0"/>
      <target ref="id1"/>
      <label kind="synchronisation" x="80" y="-40">request[id]!</label>
      <label kind="assignment" x="80" y="-20">x = 0</label>
    </transition>
    <transition>
      <source ref="id1"/>
      <target ref="id2"/>
      <label kind="synchronisation" x="200" y="70">grant[id]?</label>
      <label kind="assignment" x="200" y="90">x = 0</label>
    </transition>
    <transition>
      <source ref="id2"/>
      <target ref="id0"/>
      <label kind="guard" x="-70" y="70">x &gt;= SHORTEST</label>
      <label kind="synchronisation" x="-70" y="90">release!</label>
    </transition>
  </template>
  <template>
    <name>Arbiter</name>
    <declaration>id_t queue[N];
int[0, N] length;
bool busy;

void push(id_t node) {
  queue[length++] = node;
}

void pop() {
  length--;
  for (i : id_t) {
    queue[i] = i &lt; length ? queue[i + 1] : 0;
  }
}</declaration>
    <location id="id3" x="0" y="0">
      <name x="20" y="10">Serving</name>
    </location>
    <init ref="id3"/>
    <transition>
      <source ref="id3"/>
      <target ref="id3"/>
      <label kind="select" x="-30" y="-160">node : id_t</label>
      <label kind="synchronisation" x="-30" y="-140">request[node]?</label>
      <label kind="assignment" x="-30" y="-120">push(node)</label>
      <nail x="-30" y="-90"/>
      <nail x="30" y="-90"/>
    </transition>
    <transition>
      <source ref="id3"/>
      <target ref="id3"/>
      <label kind="guard" x="-250" y="-30">!busy &amp;&amp; length &gt; 0</label>
      <label kind="synchronisation" x="-250" y="-10">grant[queue[0]]!</label>
      <label kind="assignment" x="-250" y="10">busy = true, pop()</label>
      <nail x="-90" y="-30"/>
      <nail x="-90" y="30"/>
    </transition>
    <transition>
      <source ref="id3"/>
      <target ref="id3"/>
      <label kind="synchronisation" x="-30" y="100">release?</label>
      <label kind="assignment" x="-30" y="120">busy = false</label>
      <nail x="-30" y="90"/>
      <nail x="30" y="90"/>
    </transition>
  </template>
  <system>system Node, Arbiter;</system>
  <queries>
    <query>
      <formula>A[] (sum (i : id_t) Node(i).Sending) &lt;= 1</formula>
      <comment>At most one node sends.</comment>
    </query>
    <query>
      <formula>A[] not deadlock</formula>
    </query>
    <query>
      <formula>Node(0).Waiting --&gt; Node(0).Sending</formula>
      <comment>No node starves.</comment>
    </query>
    <query>
      <formula>sup{Node(0).Waiting}: Node(0).x</formula>
      <comment>The longest wait is one frame of each other node.</comment>
    </query>
  </queries>
</nta>
