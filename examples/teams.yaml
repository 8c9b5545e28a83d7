name: bridge
ambush: enemies
allies:
  - {class: Templier, name: Aldric, behaviour: garde(40%) att(100%)}
  - {class: spiritmaster, behaviour: feu(100%) att(100%), pet_behaviour: att(100%)}
enemies:
  - {class: gladiator, name: Troll, life_points: 5, attack_die: 120, behaviour: att_2(100%) att(100%)}
